"""From an uploaded file to documents: archives are unpacked, and files read in a child process."""
