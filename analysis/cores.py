"""Decides how many threads one job may use, so that the jobs of a machine share its cores."""

import os


def jobs_per_machine() -> int:
    return max(1, int(os.environ.get("NEWSREEL_JOBS", "1")))


def threads() -> int:
    if chosen := os.environ.get("NEWSREEL_THREADS"):
        return max(1, int(chosen))
    given = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, given // jobs_per_machine())
