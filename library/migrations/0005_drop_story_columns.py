from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("library", "0004_convert_format_1")]

    operations = [migrations.RemoveField("story", name) for name in ("description_json", "refined", "abstract", "content")]
