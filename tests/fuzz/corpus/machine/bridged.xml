<!-- Made up for the tests: two pairs of bridged GPUs, two HCAs and an Ethernet port. -->
<system version="1">
  <cpu host_hash="0x51" numaid="0" affinity="0000ffff" arch="x86_64" vendor="AuthenticAMD" familyid="175" modelid="1">
    <pci busid="0000:10:00.0" class="0x060400" vendor="0x1000" device="0xc030" subsystem_vendor="0x1000" subsystem_device="0x100b" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0000:1A:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="3" sm="90" rank="2" gdr="1">
          <nvlink target="0000:1b:00.0" count="12" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:1b:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="4" sm="90" rank="3" gdr="1">
          <nvlink target="0000:1a:00.0" count="12" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0000:1c:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="ibp28s0" dev="2" speed="400000" port="1" guid="0xb2" maxconn="131072" gdr="1" coll="1"/>
        </nic>
      </pci>
    </pci>
    <nic>
      <net name="eth0" dev="0" speed="25000" port="0" guid="0x0" maxconn="65536" gdr="0"/>
    </nic>
  </cpu>
  <cpu host_hash="0x51" numaid="1" affinity="ffff0000" arch="x86_64" vendor="AuthenticAMD" familyid="175" modelid="1">
    <pci busid="0001:20:00.0" class="0x060400" link_speed="32.0 GT/s PCIe" link_width="16">
      <pci busid="0001:21:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="0" sm="90" rank="0" gdr="1">
          <nvlink target="0001:22:00.0" count="12" tclass="0x030200"/>
          <sensor kind="unknown to NCCL"><gpu/></sensor>
        </gpu>
      </pci>
      <pci busid="0001:22:00.0" class="0x030200" link_speed="32.0 GT/s PCIe" link_width="16">
        <gpu dev="1" sm="90" rank="1" gdr="1">
          <nvlink target="0001:21:00.0" count="12" tclass="0x030200"/>
        </gpu>
      </pci>
      <pci busid="0001:23:00.0" class="0x020700" link_speed="32.0 GT/s PCIe" link_width="16">
        <nic>
          <net name="ibp35s0" dev="1" speed="200000" port="1" guid="0xb1" maxconn="131072" gdr="1"/>
        </nic>
      </pci>
    </pci>
  </cpu>
</system>
