"""Follows podcast feeds. `subscriptions` reads their lists, and `episodes` fetches what is on them."""
