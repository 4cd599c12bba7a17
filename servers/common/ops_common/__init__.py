"""What every server needs: settings, identity, access rules, masking and serving."""
