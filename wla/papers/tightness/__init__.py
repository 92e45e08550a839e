"""The tightness study: the default bound against its rivals."""
