"""How files arrive, and how they become originals and recordings."""
