"""Where rows come from: bundled sets, generated ones, the UCI repository and users' tables."""
