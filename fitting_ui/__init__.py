"""What the pages share. All arithmetic is in `fitting`."""
