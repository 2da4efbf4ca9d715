"""Making a build ready to answer, and running one beside a server."""
