"""opcritic. The public Python API is `bot.api`."""
