"""One module for each kind of study, with its `KIND`. `narrdb.studies.catalogue` lists them."""
