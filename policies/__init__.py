"""The trained bots that ship with cardenvs. This folder installs as `cardenvs.policies`."""
