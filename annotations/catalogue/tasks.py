from annotations.catalogue.images import prepare_images
from annotations.catalogue.importing import import_batch
from annotations.catalogue.removal import delete_forgotten_previews
from annotations.jobs.registry import chore, handles

handles("import")(import_batch)
handles("images")(prepare_images)
chore(delete_forgotten_previews)
