"""Users, and the secrets with which they prove who they are."""
