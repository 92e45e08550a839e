"""The experiments that come with wla: published figures, verdicts and plots."""
