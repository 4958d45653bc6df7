"""Reading source: languages, symbols, and what a name means."""
