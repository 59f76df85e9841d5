"""Scene statistics, spatial entropy and machines' measures of pictures. They need no people."""
