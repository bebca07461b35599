# These layers still include headers of layers above them. Each line goes once those includes are gone.
