
9
ab27B€âÏªZ

appwebb
trimtab.io/xyj
Job0%

ab

kInv"	25%