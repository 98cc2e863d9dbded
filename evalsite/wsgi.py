import gc
import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

# A vote gives up the GIL at each query. By default it would wait 5 ms for it each time while an export streams.
sys.setswitchinterval(0.001)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
application = get_wsgi_application()
try:
    _ = settings.SECRET_KEY
except ImproperlyConfigured:
    sys.exit("titlelab cannot start: set TITLELAB_SECRET_KEY.")
get_resolver().check()  # imports every view now, so that the first visitor does not wait for it
gc.freeze()  # or a full collection walks all those modules, and holds up some request for a tenth of a second
