# The model folders that can be given to another lab.
