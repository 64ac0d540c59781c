from typing import Any

from django.db import migrations, models
from django.db.models import Q

RECOGNISE, REFINE = 1, 2


def mark_stranded_jobs(apps: Any, schema_editor: Any) -> None:
    """Earlier versions told only in words that a file was out of reach, and counted a dismissed job as done."""
    jobs = apps.get_model("ingest", "Job").objects
    out_of_reach = Q(error__contains=" is offline: ") | Q(error__icontains="permission denied")
    jobs.filter(out_of_reach, state="failed").update(awaits_file=True)
    refined = jobs.filter(phase=REFINE).values("original")
    jobs.filter(phase=RECOGNISE, state="done").exclude(original__in=refined).update(state="dismissed")


class Migration(migrations.Migration):

    dependencies = [
        ('ingest', '0003_upgrades'),
    ]

    operations = [
        migrations.AddField(
            model_name='job',
            name='awaits_file',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='job',
            name='held',
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name='job',
            name='state',
            field=models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled'), ('dismissed', 'Dismissed')], default='waiting', max_length=12),
        ),
        migrations.RunPython(mark_stranded_jobs, migrations.RunPython.noop),
    ]
