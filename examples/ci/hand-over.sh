#!/bin/sh
# Usage: hand-over.sh OUT/CLUSTER FIELD_MANAGER
set -eu

# Create the maps that are new, and own every key that is built.
kubectl apply -k "$1" --server-side --force-conflicts --field-manager "$2"

# Remove the keys that are not built: the updater's VERSION, and those of files that are long gone.
kubectl replace -k "$1" --field-manager "$2"

# Drop every other owner, or a key would stay when its file is renamed. The one who applies is listed first.
kubectl patch -k "$1" --type json --patch '[
  {"op": "test", "path": "/metadata/managedFields/0/manager", "value": "'"$2"'"},
  {"op": "move", "from": "/metadata/managedFields/0", "path": "/kept"},
  {"op": "replace", "path": "/metadata/managedFields", "value": []},
  {"op": "move", "from": "/kept", "path": "/metadata/managedFields/0"}
]'
