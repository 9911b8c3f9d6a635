<system version="1"><cpu numaid="0" arch="arm64"><pci busid="0009:00:00.0"><pcilink target="0009:01:00.0"/>
<pci busid="0009:01:00.0"><gpu sm="90"><c2c bw="44712" count="10"/><nvlink target="fffffff:ff:ff.0" count="18"/></gpu></pci>
</pci></cpu></system>
