
9
ab27B€âÏªZ

appwebb
trimtab.io/xyj
Job0 *
k	NoExecute
memory
1GiB
i