version: 1
actors: {workers: 4}
balancer: {quiet: 2s, confidence: 0.8, processors: [filter-expendable, book-schedulable]}
evictor:
  rate: 2.5
  surge: true
