"""What every package needs: errors, threads, progress, safe writes."""
