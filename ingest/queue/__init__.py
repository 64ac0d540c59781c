"""The queue of jobs, which lives in the database, and the workers that take them."""
