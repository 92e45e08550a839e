"""Tables, figures and pages. Nothing here knows what a study or a certificate is."""
