"""What people add to a recording: how it is made, how it stays on its words, and how it is laid over the results."""
