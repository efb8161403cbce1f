"""Bot files: their format, the bot that plays one, and the champions that the package ships."""
