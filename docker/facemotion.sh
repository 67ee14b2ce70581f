#!/bin/sh
# The image's `facemotion` command. An entrypoint would not apply to `docker exec`.

# Naming a folder stops the service from downloading, so name it only if the build filled it.
if [ -d /opt/facemotion/models ]; then
    export FACEMOTION_MODEL_DIR="${FACEMOTION_MODEL_DIR:-/opt/facemotion/models}"
fi
exec /opt/facemotion/venv/bin/facemotion "$@"
