import annotations.leftovers
import django.db.models.deletion
from django.db import migrations, models


def release_excluded_seats(apps, schema_editor):
    """Until now, an exclusion returned all the seat's pairs at once."""
    apps.get_model('annotations', 'Seat').objects.filter(excluded=True).update(released=2**62)


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='seat',
            name='released',
            field=models.BigIntegerField(default=0, help_text="Its votes on assignments up to this id are no part of the pairs' `taken`."),
        ),
        migrations.AlterField(
            model_name='assignment',
            name='pair',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='assignments', to='annotations.pair'),
        ),
        migrations.AlterField(
            model_name='assignment',
            name='seat',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='assignments', to='annotations.seat'),
        ),
        migrations.AlterField(
            model_name='batchimage',
            name='batch',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='images', to='annotations.batch'),
        ),
        migrations.AlterField(
            model_name='change',
            name='batch',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='changed_products', to='annotations.batch'),
        ),
        migrations.AlterField(
            model_name='decision',
            name='catalogue',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='decisions', to='annotations.catalogue'),
        ),
        migrations.AlterField(
            model_name='entry',
            name='release',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='entries', to='annotations.release'),
        ),
        migrations.AlterField(
            model_name='landingpage',
            name='batch',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='landing_pages', to='annotations.batch'),
        ),
        migrations.AlterField(
            model_name='member',
            name='experiment',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='members', to='annotations.experiment'),
        ),
        migrations.AlterField(
            model_name='pair',
            name='study',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='pairs', to='annotations.study'),
        ),
        migrations.AlterField(
            model_name='platformid',
            name='id_map',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='ids', to='annotations.idmap'),
        ),
        migrations.AlterField(
            model_name='product',
            name='batch',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='products', to='annotations.batch'),
        ),
        migrations.AlterField(
            model_name='rewrite',
            name='run',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='rewrites', to='annotations.run'),
        ),
        migrations.AlterField(
            model_name='rowproblem',
            name='batch',
            field=models.ForeignKey(db_constraint=False, db_index=False, on_delete=annotations.leftovers.SWEPT, related_name='problems', to='annotations.batch'),
        ),
        migrations.AlterField(
            model_name='traffic',
            name='report',
            field=models.ForeignKey(db_constraint=False, on_delete=annotations.leftovers.SWEPT, related_name='traffic', to='annotations.report'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('suggestion', ''), _negated=True), fields=['seat'], name='assignment_suggesting'),
        ),
        migrations.AddIndex(
            model_name='decision',
            index=models.Index(fields=['ruling'], name='decision_made'),
        ),
        migrations.AddIndex(
            model_name='decision',
            index=models.Index(condition=models.Q(('ended_by__isnull', False)), fields=['ended_by'], name='decision_ended'),
        ),
        migrations.RunPython(release_excluded_seats, migrations.RunPython.noop),
    ]
