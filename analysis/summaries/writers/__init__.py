"""Whoever writes titles, summaries and translations: Newsreel's own models, or a larger one on a server."""
