from synfly.cli import main

main()
