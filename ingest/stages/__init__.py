"""The stages, by subject. Each imports its analysis when it runs, so that a job loads only what it uses."""
