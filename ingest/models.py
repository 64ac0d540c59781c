from django.db import models
from django.utils import timezone

from library.models import Original


class Phase(models.IntegerChoices):
    """The phases are in the order in which a backlog is worked off."""

    READ = 0, "Reading"
    RECOGNISE = 1, "Recognising speech"
    REFINE = 2, "Analysing"
    ABSTRACT = 3, "Writing a summary"
    UPGRADE = 4, "Upgrading"
    RERECOGNISE = 5, "Recognising speech again"  # last, so that each recording is upgraded before the next is heard


UPGRADE_PHASES = (Phase.UPGRADE, Phase.RERECOGNISE)

# Within a phase the shortest job is first, so that one long file does not keep many short ones waiting.
QUEUE_ORDER = ("-urgent", "phase", "estimate", "id")


class Job(models.Model):
    """One phase of the work on one original. Only `ingest.queue` changes it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        DISMISSED = "dismissed"  # taken off the list of failed or cancelled jobs, with its work not done

    original = models.ForeignKey(Original, models.CASCADE, related_name="jobs")
    phase = models.IntegerField(choices=Phase)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    urgent = models.BooleanField(default=False)  # a person is waiting for it
    held = models.BooleanField(default=False)  # it was in the backlog when that was paused, so it waits even if urgent
    awaits_file = models.BooleanField(default=False)  # it failed because its file was offline or closed to us
    again = models.BooleanField(default=False)  # its inputs changed while it ran
    attempts = models.IntegerField(default=0)  # starts since it last saved any work
    holder = models.TextField(blank=True)  # the process that has, or last had, its lease
    lease_until = models.DateTimeField(null=True)
    not_before = models.DateTimeField(default=timezone.now)
    error = models.TextField(blank=True)
    target = models.CharField(max_length=32, blank=True)  # a hash of the recipes that an upgrade was queued for

    stage = models.TextField(blank=True)
    share = models.FloatField(default=0)  # of the stage
    seconds_left = models.FloatField(null=True)  # of the stage
    estimate = models.FloatField(default=0)  # seconds, on the machine of `ingest.queue.estimates`
    took = models.FloatField(default=0)  # seconds
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["original", "phase"], name="one_job_a_phase")]
        indexes = [models.Index(fields=["state", *QUEUE_ORDER])]

    def __str__(self) -> str:
        return f"{self.get_phase_display()} {self.original}"


OPEN = (Job.State.WAITING, Job.State.RUNNING)
