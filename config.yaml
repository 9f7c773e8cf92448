# Tells Harper how to load this package. Operators' settings go in harperdb-config.yaml, under `agent`.
extensionModule: ./dist/agent/harper/plugin.js
runOnMainThread: true
