"""From folders, manifests and raw answers to samples."""
