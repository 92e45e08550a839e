"""The tables of Bax and Callejas (2008), from our trials."""
