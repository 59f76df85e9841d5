"""Arrays in, numbers out. Nothing here knows of the web, the database or jobs."""
