"""From names to profiles: find homepages, fetch them, extract facts."""
