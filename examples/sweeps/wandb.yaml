# A sweep that wandb steers:  wandb sweep examples/sweeps/wandb.yaml, then: wandb agent ITS_ID
method: bayes
metric:
  name: eval/target/accuracy
  goal: maximize
command:
  - ${env}
  - ${interpreter}
  - -m
  - endless_hero
  - train
  - blind-gru
  - ${args}
parameters:
  learning_rate:
    distribution: log_uniform_values
    min: 0.0003
    max: 0.01
  last_action:
    values: [false, true]
  options.density:
    values: [0.6, 0.9]
  curriculum_args.promote_at:
    values: [0.5, 0.8]
