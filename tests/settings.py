"""The product's settings, cut off from whatever the developer's shell has configured."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(50_000)  # As the command does.
for name in [name for name in os.environ if name.startswith("EVALSVC_") and name != "EVALSVC_MODEL_DIR"]:
    del os.environ[name]
os.environ["EVALSVC_DATA_DIR"] = tempfile.mkdtemp(prefix="evalsvc-tests-")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# The public client would otherwise default to its vendor's host.
os.environ["NEUROLINKER_BASE_URL"] = "http://127.0.0.1:9"
atexit.register(shutil.rmtree, os.environ["EVALSVC_DATA_DIR"], ignore_errors=True)

# `conftest.py` starts the server and fills in its port. Commands that tests run keep to SQLite.
ON_POSTGRES = os.environ.get("TEST_DATABASE") == "postgres"
os.environ["EVALSVC_DATABASE_URL"] = "postgres://evalsvc@127.0.0.1/evalsvc" if ON_POSTGRES else ""

from evalsvc.settings import *  # noqa: E402, F403

del os.environ["EVALSVC_DATABASE_URL"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client would begin by listing every static file.
WHITENOISE_AUTOREFRESH = True
