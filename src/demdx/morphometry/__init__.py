"""Measurements of the brain: tissue, warps, regions and lesions. Nothing here sees a diagnosis."""
