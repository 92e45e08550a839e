"""The ways to find the likely guess with most errors. Each offers what `search.Search` names."""
