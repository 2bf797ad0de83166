"""Makes what earlier releases stored look like today's work. Only the store knows of this."""
