from kgcluster.cli import main

main()
