# Asks fleet-of-matches.yaml for one match, on a server that is in use if any has room.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels: { agones.dev/fleet: secondwind-matches }
      gameServerState: Allocated
      lists: { matches: { minAvailable: 1 } }
    - matchLabels: { agones.dev/fleet: secondwind-matches }
      gameServerState: Ready
      lists: { matches: { minAvailable: 1 } }
  lists:
    # The match's code. Make up a new one for each allocation.
    matches: { addValues: [raid-17] }
