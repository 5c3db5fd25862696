"""What --brief shows: one screen and one figure, on the paths that people know."""
