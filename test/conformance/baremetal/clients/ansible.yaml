- name: The openstack.cloud modules enrol, change, deploy and delete a node
  hosts: localhost
  gather_facts: false
  vars:
    node: &node
      name: by-ansible
      driver: fake-hardware
      driver_info: { address: 127.0.0.1 }
      nics: [{ mac: "52:54:00:00:00:03" }]
      timeout: 60
  tasks:
    - name: Enrol
      openstack.cloud.baremetal_node: *node

    - name: Change
      openstack.cloud.baremetal_node:
        <<: *node
        resource_class: changed
      register: result
      failed_when: result is not changed or result.node.resource_class != "changed"

    # A fake machine has no power state until it is given one, and the next module refuses that.
    - name: Power off
      ansible.builtin.command: baremetal node power off by-ansible

    - name: Deploy
      openstack.cloud.baremetal_node_action:
        name: by-ansible
        instance_info: { image_source: "http://127.0.0.1/disk.raw" }
        config_drive: { meta_data: { hello: ansible } }
        timeout: 60

    - name: See that it is active
      openstack.cloud.baremetal_node_info: { name: by-ansible }
      register: result
      failed_when: result.nodes[0].provision_state != "active"

    - name: Undeploy
      openstack.cloud.baremetal_node_action: { name: by-ansible, state: absent, timeout: 60 }

    - name: Delete
      openstack.cloud.baremetal_node:
        <<: *node
        state: absent

    - name: See that it is gone
      openstack.cloud.baremetal_node_info: { name: by-ansible }
      register: result
      failed_when: result.nodes != []
