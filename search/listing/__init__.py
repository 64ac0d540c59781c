"""From ranked stories to a page: order, repeats, snippets and suggestions."""
