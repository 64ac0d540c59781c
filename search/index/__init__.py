"""What is stored about each story, and how it is written and read."""
