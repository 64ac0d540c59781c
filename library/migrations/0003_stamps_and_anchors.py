import django.db.models.deletion
from django.db import migrations, models

CONTRIBUTIONS = ("edit", "note", "clip")


class Migration(migrations.Migration):
    dependencies = [("library", "0002_catalogue_and_turns")]

    operations = [
        migrations.RenameModel("Result", "RecordingResult"),
        migrations.RenameField("recordingresult", "stamp", "inputs"),
        migrations.AlterField("recordingresult", "inputs", models.CharField(blank=True, max_length=64)),
        migrations.AddField("recordingresult", "recipe", models.TextField(blank=True)),
        migrations.AddField("recordingresult", "checksum", models.CharField(blank=True, max_length=32)),
        migrations.AddIndex(
            "recordingresult",
            models.Index(fields=["recording", "name", "recipe", "inputs", "checksum"], name="result_stamps"),
        ),
        migrations.AddField("story", "hashes", models.JSONField(default=dict)),
        migrations.AlterField("story", "fingerprint", models.CharField(max_length=40)),
        migrations.CreateModel(
            "StoryResult",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=32)),
                ("recipe", models.TextField(blank=True)),
                ("inputs", models.CharField(blank=True, max_length=64)),
                ("checksum", models.CharField(blank=True, max_length=32)),
                ("json", models.TextField()),
                ("story", models.ForeignKey("library.story", django.db.models.deletion.CASCADE, related_name="results")),
            ],
            {"constraints": [models.UniqueConstraint(fields=("story", "name"), name="one_story_result_a_stage")]},
        ),
        migrations.CreateModel(
            "WordBlock",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.FloatField()),
                ("json", models.TextField()),
                (
                    "result",
                    models.ForeignKey("library.recordingresult", django.db.models.deletion.CASCADE, related_name="blocks"),
                ),
            ],
            {"ordering": ["result_id", "id"]},
        ),
        *(migrations.AddField(model, "anchors", models.JSONField(default=dict)) for model in CONTRIBUTIONS),
        *(migrations.AddField(model, "orphaned", models.BooleanField(default=False)) for model in CONTRIBUTIONS),
        *(migrations.AddField(model, "transcript", models.CharField(blank=True, max_length=32)) for model in CONTRIBUTIONS),
        *(migrations.AddField(model, "approximate", models.BooleanField(default=False)) for model in ("note", "clip")),
    ]
