"""Rows drawn by the program: `blank` writes a sheet, `filled` reads it, and `ticket` ties both."""
