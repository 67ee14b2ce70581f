"""The scripts that fit everything in `app/facemotion/fitted`. See docs/training.md."""
